(namespace_definition) @namespace
(namespace_use_clause) @import
([(require_expression) (require_once_expression) (include_expression) (include_once_expression)]) @include
(comment) @comment

(class_declaration name: (_) @name) @definition.class
[(interface_declaration name: (_) @name) (trait_declaration name: (_) @name)] @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(anonymous_class) @anonymous.class
(base_clause [(name) (qualified_name)] @superclass)
(class_interface_clause [(name) (qualified_name)] @base)
(use_declaration [(name) (qualified_name)] @mixin)

(function_definition name: (_) @name return_type: (_)? @type) @definition.function
(method_declaration name: (_) @name return_type: (_)? @type) @definition.function
(const_declaration (const_element . (name) @name)) @definition.variable
(property_declaration type: (_)? @type (property_element name: (_) @name)) @definition.variable
(enum_case name: (_) @name) @definition.variable

[(anonymous_function) (arrow_function)] @anonymous.function
[(simple_parameter type: (_)? @type name: (_) @name) (property_promotion_parameter type: (_)? @type name: (_) @name)] @local
(property_promotion_parameter type: (_)? @type name: (variable_name) @name) @definition.field
(variadic_parameter name: (_) @local)
(assignment_expression left: (variable_name) @name right: (_) @value) @assignment
[
  (foreach_statement "as" . (variable_name) @assignment) (foreach_statement (pair (variable_name) @assignment))
  (list_literal (variable_name) @assignment) (catch_clause name: (_) @assignment) (by_ref (variable_name) @assignment)
]

(throw_expression (object_creation_expression . (_) @raise))
(function_call_expression function: [(name) (qualified_name) (relative_name)] @name) @reference.call
(member_call_expression object: (_) @receiver name: (name) @name) @reference.call
(nullsafe_member_call_expression object: (_) @receiver name: (name) @name) @reference.call
(scoped_call_expression scope: (_) @receiver name: (name) @name) @reference.call
(object_creation_expression . [(name) (qualified_name) (relative_name)] @type) @reference.new
(argument name: (_) @ignored)
((variable_name) @self (#eq? @self "$this"))
(parenthesized_expression (_) @value) @wrapper
[
  (named_type (_) @class.name) (attribute . (_) @class.name) (binary_expression "instanceof" right: [(name) (qualified_name)] @class.name)
  (scoped_call_expression scope: [(name) (qualified_name) (relative_scope)] @class.name)
  (scoped_property_access_expression scope: [(name) (qualified_name) (relative_scope)] @class.name)
  (class_constant_access_expression . [(name) (qualified_name) (relative_scope)] @class.name)
]
[
  (member_access_expression name: (name)) (nullsafe_member_access_expression name: (name)) (scoped_property_access_expression)
  (class_constant_access_expression) (variable_name) (qualified_name) (relative_name) (name)
] @reference.value
