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
