(import_declaration (identifier (_) @ignored))
[(comment) (multiline_comment)] @comment

(class_declaration declaration_kind: "extension" name: (_) @name) @extension
(class_declaration declaration_kind: "enum" name: (_) @name) @definition.enum
(class_declaration declaration_kind: ["class" "struct" "actor"] name: (_) @name) @definition.class
(protocol_declaration name: (_) @name) @definition.interface
(inheritance_specifier inherits_from: (_) @base)
(type_parameter . (type_identifier) @type.parameter)
(typealias_declaration (type_identifier) @name "=" . (_) @type) @definition.type
(associatedtype_declaration (type_identifier) @name) @definition.type

(function_declaration "func" . name: _ @name [(user_type) (optional_type)]? @type) @definition.function
(protocol_function_declaration "func" . name: _ @name [(user_type) (optional_type)]? @type) @definition.function
[(init_declaration "init" @name) (deinit_declaration "deinit" @name) (subscript_declaration "subscript" @name)] @definition.function
(parameter (simple_identifier) @name . ":" [(user_type) (optional_type) (existential_type) (opaque_type)]? @type) @parameter

(property_declaration (pattern bound_identifier: (_) @name) . (type_annotation ":" . (_) @type)) @definition.variable
(property_declaration (pattern bound_identifier: (_) @name) . value: (_) @value) @definition.variable
(property_declaration (pattern bound_identifier: (_) @name)) @definition.variable
(protocol_property_declaration (pattern bound_identifier: (_) @name) (type_annotation ":" . (_) @type)) @definition.variable
(enum_entry name: (simple_identifier) @name) @definition.variable

(lambda_literal) @anonymous.function
[(statements) (if_statement) (while_statement) (for_statement) (switch_entry) (catch_block)] @scope
(_ bound_identifier: (_) @name . "=" . (_) @value) @local
(_ bound_identifier: (_) @name . (type_annotation ":" . (_) @type)) @local
(lambda_parameter . (simple_identifier) @name (user_type)? @type) @local
[(pattern bound_identifier: (_) @local) (pattern (pattern . (simple_identifier) @local .))]

(control_transfer_statement (throw_keyword) . [(navigation_expression) @raise (call_expression . (_) @raise)])
(call_expression . (_) @callee (call_suffix) @suffix (#not-match? @suffix "^\\[")) @reference.call
(constructor_expression constructed_type: (_) @type) @reference.new
(value_argument) @argument
[
  (value_argument_label (_) @ignored) (parameter external_name: (_) @ignored) (pattern "." . (simple_identifier) @ignored)
  (prefix_expression "." (simple_identifier) @ignored) (enum_type_parameters (simple_identifier) @ignored)
  (tuple_type_item (simple_identifier) @ignored) (call_suffix (simple_identifier) @ignored)
]
(self_expression) @self
((simple_identifier) @self (#eq? @self "Self"))
(super_expression) @super
[(postfix_expression target: (_) @value (bang)) (try_expression expr: (_) @value) (await_expression expr: (_) @value)] @wrapper
(user_type) @reference.type
[(navigation_expression) (simple_identifier)] @reference.value
