; These patterns capture definitions.

(class_definition name: (identifier) @name) @definition.class
(function_definition name: (identifier) @name) @definition.function
(decorated_definition definition: (_) @extended) @extent
(type_alias_statement) @definition.type
(module . (expression_statement (string) @docstring))

; These patterns capture scopes, and the statements that bind names in them.

[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(lambda) @lambda
[(global_statement) (nonlocal_statement)] @outer_names

(import_statement) @import
(import_from_statement) @import.from

(assignment) @assignment
(augmented_assignment left: (identifier) @assignment.augmented)
(named_expression) @walrus
[(for_statement) (for_in_clause)] @loop
[(for_statement) (while_statement)] @loop.extent
(with_item value: (as_pattern) @binding.entered)
(except_clause (as_pattern) @binding.caught)
(case_clause (case_pattern) @binding.matched)

; These patterns capture what a function returns, yields or raises.

(return_statement (_) @return)
(yield) @yield
(raise_statement . [(call function: (_) @raise) (identifier) @raise (attribute) @raise])

; These patterns capture uses. `a.b.c` is captured once, because the linker finds `a` and `a.b` from it.

(call function: (_) @reference.call) @call

(type [(identifier) (attribute) (string)] @reference.type)
(generic_type (identifier) @reference.value)
(decorator [(identifier) (attribute)] @reference.value)
(argument_list [(identifier) (attribute)] @reference.value)
(keyword_argument value: [(identifier) (attribute)] @reference.value)
(default_parameter value: [(identifier) (attribute)] @reference.value)
(typed_default_parameter value: [(identifier) (attribute)] @reference.value)
(assignment right: [(identifier) (attribute)] @reference.value)
(assignment left: (attribute) @reference.value)
(augmented_assignment [(identifier) (attribute)] @reference.value)
(named_expression value: [(identifier) (attribute)] @reference.value)
(list [(identifier) (attribute)] @reference.value)
(tuple [(identifier) (attribute)] @reference.value)
(set [(identifier) (attribute)] @reference.value)
(pair [(identifier) (attribute)] @reference.value)
(expression_list [(identifier) (attribute)] @reference.value)
(parenthesized_expression [(identifier) (attribute)] @reference.value)
(subscript [(identifier) (attribute)] @reference.value)
(slice [(identifier) (attribute)] @reference.value)
(list_splat [(identifier) (attribute)] @reference.value)
(dictionary_splat [(identifier) (attribute)] @reference.value)
(interpolation [(identifier) (attribute)] @reference.value)
(binary_operator [(identifier) (attribute)] @reference.value)
(unary_operator [(identifier) (attribute)] @reference.value)
(boolean_operator [(identifier) (attribute)] @reference.value)
(comparison_operator [(identifier) (attribute)] @reference.value)
(not_operator [(identifier) (attribute)] @reference.value)
(conditional_expression [(identifier) (attribute)] @reference.value)
(await [(identifier) (attribute)] @reference.value)
(yield [(identifier) (attribute)] @reference.value)
(lambda body: [(identifier) (attribute)] @reference.value)
(list_comprehension body: (attribute) @reference.value)
(set_comprehension body: (attribute) @reference.value)
(generator_expression body: (attribute) @reference.value)
(pattern_list (attribute) @reference.value)
(tuple_pattern (attribute) @reference.value)
(delete_statement (attribute) @reference.value)
(format_expression [(identifier) (attribute)] @reference.value)
(for_in_clause right: [(identifier) (attribute)] @reference.value)
(if_clause [(identifier) (attribute)] @reference.value)
(for_statement right: [(identifier) (attribute)] @reference.value)
(if_statement condition: [(identifier) (attribute)] @reference.value)
(elif_clause condition: [(identifier) (attribute)] @reference.value)
(while_statement condition: [(identifier) (attribute)] @reference.value)
(match_statement subject: [(identifier) (attribute)] @reference.value)
(return_statement [(identifier) (attribute)] @reference.value)
(raise_statement [(identifier) (attribute)] @reference.value)
(assert_statement [(identifier) (attribute)] @reference.value)
(except_clause [(identifier) (attribute)] @reference.value)
(with_item value: [(identifier) (attribute)] @reference.value)
(as_pattern . [(identifier) (attribute)] @reference.value)
(expression_statement (attribute) @reference.value)
(class_pattern (dotted_name) @reference.value)
(case_pattern (dotted_name) @reference.value)
(class_pattern (dotted_name) @class (case_pattern (keyword_pattern . (identifier) @keyword_pattern)))

; These patterns capture the places where Python calls a special method.

(with_item) @implicit.with
(binary_operator
  left: [(identifier) (attribute) (call) (binary_operator) (parenthesized_expression) (integer) (float)]) @implicit.binary
(augmented_assignment) @implicit.binary
(unary_operator argument: [(identifier) (attribute) (call)]) @implicit.unary
(comparison_operator) @implicit.comparison
(delete_statement (_) @implicit.deletion)
(subscript value: [(identifier) (attribute) (call)]) @implicit.subscript
(interpolation expression: (identifier)) @implicit.format
(await [(identifier) (attribute)] @implicit.await)
(list_splat (identifier) @implicit.iteration)
(yield "from" (_) @implicit.iteration)
(if_statement condition: (identifier) @implicit.truth)
(while_statement condition: (identifier) @implicit.truth)
(not_operator (identifier) @implicit.truth)
