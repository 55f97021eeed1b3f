[(comment) (documentation_comment)] @comment
(using_directive) @using
[(namespace_declaration) (file_scoped_namespace_declaration)] @namespace

[
  (class_declaration) (struct_declaration) (record_declaration) (interface_declaration) (enum_declaration)
  (union_declaration)
] @class
(extension_declaration) @extension.block
(enum_member_declaration) @enum.member
(delegate_declaration) @delegate
[
  (method_declaration) (local_function_statement) (constructor_declaration) (destructor_declaration)
  (operator_declaration) (conversion_operator_declaration) (indexer_declaration)
] @function
[(property_declaration) (event_declaration)] @property
(variable_declaration) @variables
[(field_declaration (variable_declaration) @extended) (event_field_declaration (variable_declaration) @extended)] @extent

[
  (block) (for_statement) (while_statement) (do_statement) (using_statement) (fixed_statement) (catch_clause)
  (switch_body) (switch_section) (switch_expression_arm)
] @scope
[(if_statement consequence: (expression_statement) @scope) (if_statement alternative: (_) @scope)]
(query_expression) @linq_query
[(lambda_expression) (anonymous_method_expression)] @lambda
(foreach_statement) @loop
[(catch_declaration) (declaration_pattern) (declaration_expression) (recursive_pattern) (list_pattern)] @local
(invocation_expression function: [(identifier) @keyword (is_expression right: (_) @keyword)] (#eq? @keyword "var")) @var_pattern

[(expression_statement (assignment_expression) @term) (arrow_expression_clause (assignment_expression) @term)]
(return_statement (_) @return)
(throw_statement (object_creation_expression type: (_) @raise))

[
  (invocation_expression) (object_creation_expression) (implicit_object_creation_expression) (constructor_initializer)
] @call
(attribute name: (_) @attribute.name)
(initializer_expression (assignment_expression left: (identifier) @initializer.member))
(argument name: (_) @named.argument) @argument
(attribute_argument name: (_) @attribute.member) @argument
[(parameter name: (_) @ignored) (tuple_element name: (_) @ignored)]
[(labeled_statement . (identifier) @ignored) (break_statement (_) @ignored) (continue_statement (_) @ignored)]
((goto_statement (identifier) @ignored) @jump (#not-match? @jump "^goto\\s+case\\s"))
(anonymous_object_creation_expression (identifier) @ignored . "=")
(with_initializer . (identifier) @initializer.member)
(subpattern . (_) @pattern.member . ":")
[(anonymous_object_creation_expression) (tuple_expression) (tuple_type)] @shape

(binary_expression) @binary.operation
[(prefix_unary_expression ["-" "~" "++" "--"] (identifier)) (postfix_unary_expression ["++" "--"])] @unary.operation
((argument . (identifier) @method.group .) (#match? @method.group "^[A-Z]"))
(assignment_expression) @assignment
[(element_access_expression) (element_binding_expression)] @subscript
(cast_expression) @cast
(variable_declaration
  type: [(identifier) (predefined_type) (generic_name) (qualified_name) (nullable_type)] @type
  (variable_declarator "=" (_) @initial.value))
(arrow_expression_clause (_) @expression.body)
[(using_statement) (local_declaration_statement "using")] @disposal
(positional_pattern_clause) @positional.pattern
(initializer_expression) @collection.initializer

[
  (variable_declaration type: (identifier) @reference.type) (parameter type: (identifier) @reference.type)
  (property_declaration type: (identifier) @reference.type) (method_declaration returns: (identifier) @reference.type)
  (nullable_type (identifier) @reference.type) (array_type type: (identifier) @reference.type)
  (type_argument_list (identifier) @reference.type) (typeof_expression (identifier) @reference.type)
  (cast_expression type: (identifier) @reference.type) (declaration_pattern type: (identifier) @reference.type)
  (foreach_statement type: (identifier) @reference.type) (as_expression right: (identifier) @reference.type)
]
[(identifier) (member_access_expression) (member_binding_expression) (qualified_name)] @reference.value
