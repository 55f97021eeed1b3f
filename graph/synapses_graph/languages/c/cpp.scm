(template_declaration parameters: (_) (_) @extended .) @extent
(namespace_definition) @namespace
[(using_declaration) (namespace_alias_definition)] @using
(alias_declaration) @alias
(class_specifier body: (_)) @class

[(if_statement) (while_statement) (switch_statement)] @scope
(lambda_expression) @lambda
(lambda_capture_initializer) @lambda.capture
(requires_expression) @requires.expression
(for_range_loop) @loop
(catch_clause) @catch

(return_statement (_) @return)
(throw_statement (call_expression function: (_) @raise))

[(new_expression) (compound_literal_expression) (field_initializer)] @call
(qualified_identifier) @reference.value

[
  (binary_expression) (unary_expression) (update_expression) (assignment_expression) (pointer_expression "*")
] @operation
(subscript_expression) @subscript
(field_expression argument: (_) @arrow "->")
(literal_suffix) @literal.suffix
[
  (condition_clause value: (_) @condition) (conditional_expression condition: (_) @condition)
  (for_statement condition: (_) @condition)
]
(cast_expression type: (_) @type value: (_) @cast)
(call_expression
  function: (template_function name: (_) @name arguments: (template_argument_list . (_) @type))
  arguments: (argument_list . (_) @cast)
  (#eq? @name "static_cast"))
(declaration type: (_) @type declarator: (init_declarator value: (_) @initial.value) @declarator)
