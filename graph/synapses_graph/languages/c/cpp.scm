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

; With a number or a null on its right, an operator is nearly always the language's own, and there are very many.
(binary_expression operator: ["*" "/" "<<"]) @operation
([
  (binary_expression
    operator: ["+" "-" "%" "==" "!=" "not_eq" "<" ">" "<=" ">=" "<=>" "&" "|" "^" ">>"] right: (_) @right)
  (assignment_expression right: (_) @right)
] @operation (#not-match? @right "^(\\d\\w*|nullptr|NULL|true|false|'.+')$"))
[(unary_expression ["-" "~" "!"] (identifier)) (update_expression) (pointer_expression "*")] @operation
(subscript_expression) @subscript
(field_expression argument: (_) @arrow "->")
(literal_suffix) @literal.suffix
[
  (condition_clause value: [(identifier) (field_expression)] @condition)
  (conditional_expression condition: [(identifier) (field_expression)] @condition)
  (unary_expression ["!" "not"] argument: [(identifier) (field_expression)] @condition)
  (binary_expression left: [(identifier) (field_expression)] @condition operator: ["&&" "||" "and" "or"])
  (binary_expression operator: ["&&" "||" "and" "or"] right: [(identifier) (field_expression)] @condition)
]
(cast_expression type: (_) @type value: (_) @cast)
(call_expression
  function: (template_function name: (_) @name arguments: (template_argument_list . (_) @type))
  arguments: (argument_list . (_) @cast)
  (#eq? @name "static_cast"))
(declaration
  type: [(primitive_type) (sized_type_specifier) (type_identifier) (qualified_identifier)] @type
  declarator: (init_declarator value: [(identifier) (field_expression) (call_expression)] @initial.value) @declarator)
