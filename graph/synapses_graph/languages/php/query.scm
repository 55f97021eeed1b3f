(namespace_definition) @namespace
(namespace_use_declaration) @import
[(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @include
(comment) @comment

[(class_declaration) (interface_declaration) (trait_declaration) (enum_declaration)] @class
(anonymous_class) @anonymous.class
(use_declaration) @trait.use
[(function_definition) (method_declaration)] @function
(property_declaration) @properties
(property_promotion_parameter) @promoted.property
(property_hook) @hook
(const_declaration) @constants
(enum_case) @enum.case
((function_call_expression function: (_) @callee) @define (#any-of? @callee "define" "\\define"))

[(anonymous_function) (arrow_function)] @lambda
[(assignment_expression) (reference_assignment_expression) (augmented_assignment_expression operator: "??=")] @assignment
(augmented_assignment_expression operator: ".=") @term
[(foreach_statement) (for_statement) (while_statement) (do_statement)] @loop
(global_declaration) @global
(catch_clause) @catch
(static_variable_declaration) @static.variable
(binary_expression operator: "instanceof") @instanceof
(return_statement (_) @return)
(yield_expression) @yield
(throw_expression (object_creation_expression . (_) @raise))

[
  (function_call_expression) (member_call_expression) (nullsafe_member_call_expression) (scoped_call_expression)
  (object_creation_expression)
] @call
(attribute) @attribute.use
(argument name: (_) @named.argument)
[(member_access_expression) (nullsafe_member_access_expression) (scoped_property_access_expression)] @property
(class_constant_access_expression) @class.constant
(named_type (_) @class.name)
[(primary_expression/name) (primary_expression/qualified_name) (primary_expression/relative_name)] @constant

(array_creation_expression
  . (array_element_initializer . (_) .) . (array_element_initializer . [(string) (encapsed_string)] .) .) @callable.array
([(string) (encapsed_string)] @qualified.string (#match? @qualified.string "^.[\\w\\\\]*\\w(?:\\\\+|::)\\w+.$"))
((cast_expression type: (_) @type value: (_) @converted.to.string) (#eq? @type "string"))
[
  (binary_expression left: (variable_name) @converted.to.string operator: ".")
  (binary_expression operator: "." right: (variable_name) @converted.to.string)
  (encapsed_string (variable_name) @converted.to.string) (echo_statement (variable_name) @converted.to.string)
]
(clone_expression) @cloned
(subscript_expression) @subscript
