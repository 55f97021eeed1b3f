(package_header (qualified_identifier) @name) @package
(import (qualified_identifier) @name (identifier)? @alias) @import
[(line_comment) (block_comment)] @comment

(class_declaration "interface" name: (_) @name) @definition.interface
(class_declaration (modifiers (class_modifier "enum")) name: (_) @name) @definition.enum
[(class_declaration name: (_) @name) (object_declaration name: (_) @name)] @definition.class
(companion_object "object" @keyword) @companion_object
(object_literal) @anonymous.class
(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])
(type_parameter (identifier) @type.parameter)
(type_alias type: (_) @name (user_type)? @type) @definition.type

(function_declaration [(user_type) (nullable_type)] @receiver name: (_) @name) @extension_function
(function_declaration name: (_) @name (function_value_parameters) . [(user_type) (nullable_type)]? @type) @definition.function
(secondary_constructor "constructor" @name) @definition.function
(primary_constructor) @primary_constructor
(function_declaration (function_value_parameters (parameter . (identifier) @name . (_) @type) @parameter))
(secondary_constructor (function_value_parameters (parameter . (identifier) @name . (_) @type) @parameter))
(class_parameter (identifier) @name . ":" . (_) @type) @parameter
(class_parameter ["val" "var"] . (identifier) @name . ":" . (_) @type) @definition.field

(property_declaration (variable_declaration (identifier) @name . (_) @type)) @definition.variable
(property_declaration (variable_declaration (identifier) @name .) "=" . (_) @value) @definition.variable
(property_declaration (variable_declaration (identifier) @name)) @definition.variable
(enum_entry (identifier) @name) @definition.variable
(enum_entry (identifier) @name (class_body)) @anonymous.class

[(lambda_literal) (anonymous_function) (getter) (setter)] @anonymous.function
[(block) (for_statement) (catch_block) (when_expression)] @scope
[(variable_declaration (identifier) @name . (_)? @type) (parameter . (identifier) @name . (_) @type)] @local
(catch_block (identifier) @name . (user_type) @type) @local
(setter (identifier) @local)

(throw_expression (call_expression . (identifier) @raise))
(call_expression . (_) @callee) @reference.call
(infix_expression . (_) @receiver . (identifier) @name . (_) .) @reference.call
(delegation_specifier (constructor_invocation (user_type) @type) @reference.new)
(constructor_delegation_call ["this" "super"] @keyword) @constructor.delegation
(callable_reference . (identifier) @name .) @reference.function
(navigation_expression . (_) @receiver "::" (identifier) @name) @reference.function
(value_argument (identifier) @ignored . "=")
(return_expression label: (_) @ignored)
((this_expression) @self (#eq? @self "this"))
((super_expression) @super (#eq? @super "super"))
; The grammar binds a prefix operator more tightly than the dot after it.
[(unary_expression argument: (_) @value) (parenthesized_expression (_) @value)] @wrapper
(user_type) @reference.type
[(navigation_expression) (identifier)] @reference.value
