(comment) @comment
[(class) (module)] @opening
(singleton_class) @singleton_class
[(method) (singleton_method)] @method
(alias) @alias
[(undef (_) @ignored) (setter (_) @ignored)]

[(assignment) (operator_assignment)] @assignment
(lambda) @lambda
(hash) @hash
(for) @for
(rescue variable: (_)) @rescue
[(in_clause pattern: (_) @pattern) (match_pattern pattern: (_) @pattern) (test_pattern pattern: (_) @pattern)]
(case value: (identifier)) @case
[(if) (elsif) (conditional) (if_modifier) (unless_modifier) (unless)] @condition
(return (argument_list) @return)
(yield) @yield

(call) @call
(super) @super
[(binary) (unary) (element_reference)] @operator
(pair key: (hash_key_symbol) @identifier !value)
(identifier) @identifier
[(constant) (scope_resolution)] @constant
