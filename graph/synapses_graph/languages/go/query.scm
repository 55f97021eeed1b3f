(package_clause) @package
(import_spec) @import
(comment) @comment

(type_declaration . [(type_spec) (type_alias)] @extended .) @extent
(var_declaration . (var_spec) @extended .) @extent
(const_declaration . (const_spec) @extended .) @extent
(type_spec) @type
(type_alias) @alias
(struct_type) @struct
(struct_type (field_declaration_list (field_declaration) @field)) @owner
(type_spec type: (interface_type (method_elem) @function))
(function_declaration) @function
(method_declaration) @method
[(var_spec) (const_spec)] @variables

[
  (block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
  (expression_case) (communication_case) (type_case) (default_case)
] @scope
(func_literal) @lambda
[(short_var_declaration) (receive_statement) (range_clause)] @assignment
(type_switch_statement alias: (_) [(type_case) (default_case)] @type_switch.case)
[(assignment_statement) (return_statement) (composite_literal type: (qualified_type))] @term

[(call_expression) (type_conversion_expression)] @call
(type_conversion_expression type: (generic_type) @type_or_value)
(argument_list [(type_identifier) (qualified_type) (generic_type)] @type_or_value)
(composite_literal type: (_) @written_type body: (_) @literal)
(literal_element (literal_value) @literal)
(keyed_element key: (literal_element (identifier) @literal.key))
[(parameter_declaration name: (_) @ignored) (type_switch_statement alias: (_ (identifier) @ignored))]
[(identifier) (type_identifier) (selector_expression) (qualified_type)] @reference.value
