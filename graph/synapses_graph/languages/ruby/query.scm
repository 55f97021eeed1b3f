(comment) @comment
(call !receiver method: (_) @keyword arguments: (argument_list . (string . (string_content) @path .) .)
  (#any-of? @keyword "require" "require_relative")) @import

[(class name: (_) @name) (module name: (_) @name)] @namespace
(singleton_class) @singleton_class
(superclass [(constant) (scope_resolution)] @base)
(call !receiver method: (_) @keyword arguments: (argument_list [(constant) (scope_resolution)] @mixin)
  (#any-of? @keyword "include" "prepend"))
(call !receiver method: (_) @keyword arguments: (argument_list (self)) (#eq? @keyword "extend")) @module_functions
((identifier) @module_functions (#eq? @module_functions "module_function"))

(call arguments: (argument_list . [(method) (singleton_method)] @extended .)) @extent
[(method name: (_) @name) (singleton_method object: (_) @receiver name: (_) @name)] @method
(call !receiver method: (_) @keyword arguments: (argument_list (simple_symbol) @name)
  (#any-of? @keyword "attr_reader" "attr_writer" "attr_accessor")) @attr_accessor
(assignment left: (constant) @name
  right: (call receiver: (_) @factory method: (_) @keyword block: (_))
  (#match? @factory "^(::)?(Struct|Data|Class|Module)$") (#any-of? @keyword "new" "define")) @class.factory_call
(assignment left: (constant) @name right: (_) @value) @constant

[(block) (do_block) (lambda)] @scope
[
  (method_parameters (identifier) @local) (block_parameters (identifier) @local) (lambda_parameters (identifier) @local)
  (destructured_parameter (identifier) @local) (optional_parameter name: (_) @local) (keyword_parameter name: (_) @local)
  (splat_parameter name: (_) @local) (hash_splat_parameter name: (_) @local) (block_parameter name: (_) @local)
]
(assignment left: (identifier) @name right: (_) @value) @assignment
[
  (operator_assignment left: (identifier) @assignment) (left_assignment_list (identifier) @assignment)
  (destructured_left_assignment (identifier) @assignment) (rest_assignment (identifier) @assignment)
  (exception_variable (identifier) @assignment) (for pattern: (identifier) @assignment)
  (in_clause pattern: (identifier) @assignment) (array_pattern (identifier) @assignment) (as_pattern name: (_) @assignment)
  (keyword_pattern value: (identifier) @assignment) (keyword_pattern key: (_) @assignment !value)
]

(call !receiver method: (_) @keyword arguments: (argument_list . [(constant) @raise (scope_resolution) @raise (call receiver: (_) @raise)])
  (#eq? @keyword "raise") (#match? @raise "^[A-Z:]"))
[(setter (_) @ignored) (alias (_) @ignored) (undef (_) @ignored)]
(super) @super
(self) @self
(call receiver: (_)? @receiver method: [(identifier) (constant)] @name) @reference.call
(parenthesized_statements . (_) @value .) @wrapper
[(identifier) (constant) (scope_resolution)] @reference.value
