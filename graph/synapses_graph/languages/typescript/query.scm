(comment) @comment
(class_body (decorator) @attribute)

(import_statement) @import
(import_alias) @import.alias
(export_statement) @export
(export_statement [declaration: (_) @extended value: (_) @extended]) @extent
(ambient_declaration (_) @extended) @extent
(lexical_declaration . (variable_declarator) @extended .) @extent
(variable_declaration . (variable_declarator) @extended .) @extent

[(class_declaration) (abstract_class_declaration) (class) (interface_declaration)] @class
(enum_declaration) @enum
(type_alias_declaration) @alias
[(internal_module) (module)] @namespace
[(function_declaration) (generator_function_declaration) (function_signature)] @function
[(object) (object_type)] @object
[(method_definition) (method_signature) (abstract_method_signature)] @method
(pair value: [(arrow_function) (function_expression)]) @field
(public_field_definition) @field
(interface_body (property_signature) @field)
(object_type (property_signature) @field.of_type)
(required_parameter [(accessibility_modifier) (override_modifier) "readonly"]) @parameter.property
(optional_parameter [(accessibility_modifier) (override_modifier) "readonly"]) @parameter.property
(variable_declarator) @variable
(assignment_expression) @assignment
(augmented_assignment_expression left: (identifier) @assignment.augmented)

[(statement_block) (for_statement) (switch_body)] @scope
[(arrow_function) (function_expression) (generator_function)] @lambda
(for_in_statement) @loop
(catch_clause) @catch
(binary_expression operator: "instanceof") @instanceof
(binary_expression left: (member_expression object: (identifier) @subject property: (_) @name) operator: ["===" "!=="]) @tag.test
(switch_statement value: (_ (member_expression object: (identifier) @subject property: (_) @name)) body: (_) @tag.switch)

(subscript_expression object: (_) @subject index: (string) @key.in_brackets)
(binary_expression left: (string) @key.in_brackets operator: "in" right: (_) @subject)
(lookup_type . (_) @subject [(literal_type) (union_type)] @key.of_type)
(generic_type name: (_) @generic (type_arguments . (_) @subject . [(literal_type) (union_type)] @picked_keys))
(assignment_expression left: (member_expression) @written_member)
(augmented_assignment_expression left: (member_expression) @written_member)
(update_expression argument: (member_expression) @written_member)
(array (spread_element (_) @iterated))
(arguments (spread_element (_) @iterated))
(yield_expression "*" (_) @iterated)

(return_statement (_) @return)
(throw_statement (new_expression constructor: (_) @raise))

[(call_expression) (new_expression)] @call
[(function_type) (constructor_type) (call_signature) (construct_signature)] @type.signature
(index_signature) @index_signature
(conditional_type) @scope
(infer_type) @inferred_type
(tuple_type [(required_parameter) (optional_parameter)] @tuple_label)
[(identifier) (type_identifier) (shorthand_property_identifier) (member_expression) (nested_type_identifier)] @reference.value
