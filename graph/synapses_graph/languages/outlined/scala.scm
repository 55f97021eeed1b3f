[(package_clause name: (_) @name) (package_object name: (_) @name)] @package
(import_declaration) @import
[(comment) (block_comment)] @comment

[(class_definition name: (_) @name) (full_enum_case name: (_) @name)] @definition.class
(class_definition) @primary_constructor
(trait_definition name: (_) @name) @definition.interface
(enum_definition name: (_) @name) @definition.enum
[(object_definition name: (_) @name) (given_definition name: (_) @name body: (with_template_body))] @object
[(instance_expression (template_body)) (given_definition !name body: (with_template_body))] @anonymous.class
(extends_clause [(type_identifier) (stable_type_identifier) (generic_type)] @mixin)
(instance_expression [(type_identifier) (stable_type_identifier) (generic_type)] @mixin (template_body))
[(type_parameters name: (_) @type.parameter) (covariant_type_parameter name: (_) @type.parameter) (contravariant_type_parameter name: (_) @type.parameter)]
(type_definition name: (_) @name type: (_)? @type) @definition.type

(function_definition name: (_) @name return_type: (_)? @type) @definition.function
(function_declaration name: (_) @name return_type: (_)? @type) @definition.function
[(parameter name: (_) @name type: (_) @type) (class_parameter name: (_) @name type: (_) @type)] @parameter
(class_parameter name: (_) @name type: (_) @type) @definition.field
(val_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) @definition.variable
(var_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) @definition.variable
[(val_declaration name: (_) @name type: (_) @type) (var_declaration name: (_) @name type: (_) @type)] @definition.variable
(simple_enum_case name: (_) @name) @definition.variable

(lambda_expression) @anonymous.function
[(block) (indented_block) (case_clause) (for_expression)] @scope
[(binding name: (_) @name type: (_)? @type) (typed_pattern pattern: (identifier) @name type: (_) @type)] @local
[(lambda_expression parameters: (identifier) @local) (enumerator . (identifier) @local) (identifiers (identifier) @local)]
; In a pattern, a name with a capital is a constant to compare with.
([
  (case_clause pattern: (identifier) @local) (case_class_pattern (identifier) @local) (tuple_pattern (identifier) @local)
  (capture_pattern name: (identifier) @local) (infix_pattern left: (identifier) @local) (infix_pattern right: (identifier) @local)
] (#match? @local "^[a-z_]"))

(throw_expression (instance_expression . (_) @raise))
(call_expression function: (identifier) @keyword (#eq? @keyword "this")) @constructor.delegation
((identifier) @self (#eq? @self "this"))
((identifier) @super (#eq? @super "super"))
(call_expression function: (_) @callee) @reference.call
(infix_expression left: (_) @receiver operator: (_) @name) @reference.call
(postfix_expression . (_) @receiver . (identifier) @name) @reference.call
(instance_expression . [(type_identifier) (stable_type_identifier) (generic_type)] @type) @reference.new
[(arguments (assignment_expression left: (identifier) @ignored)) (self_type . (identifier) @ignored) (access_qualifier (_) @ignored)]
[(parenthesized_expression (_) @value) (generic_function function: (_) @value)] @wrapper
[(type_identifier) (stable_type_identifier)] @reference.type
[(field_expression) (identifier)] @reference.value
