(package_declaration) @package
(import_declaration) @import
(module_declaration) @module
[(line_comment) (block_comment)] @comment

[(class_declaration) (interface_declaration) (enum_declaration) (record_declaration) (annotation_type_declaration)] @class
(object_creation_expression (class_body) @anonymous.class)
(enum_constant) @enum.constant
[(method_declaration) (annotation_type_element_declaration)] @method
[(constructor_declaration) (compact_constructor_declaration)] @constructor
[(field_declaration) (constant_declaration) (local_variable_declaration)] @variables

[(block) (for_statement) (catch_clause) (try_with_resources_statement) (switch_block) (switch_rule)] @scope
(lambda_expression) @lambda
(enhanced_for_statement) @loop
[(resource) (catch_formal_parameter) (type_pattern) (record_pattern_component) (instanceof_expression name: (_))] @local

(return_statement (_) @return)
(throw_statement (object_creation_expression type: (_) @raise))
(assignment_expression) @term
((field_access object: (identifier) @generated) @metamodel (#match? @generated "^[A-Z].*_$"))
[(annotation) (marker_annotation)] @annotation
((string_literal) @query (#match? @query "^\"+[\\s\\\\]*(?i:select|from|update|delete|insert|with)\\s"))

[(method_invocation) (object_creation_expression) (explicit_constructor_invocation)] @call
(method_reference) @reference.method
(annotation_argument_list) @annotation.elements
(switch_label (identifier) @case.constant)
(labeled_statement (identifier) @ignored)
(record_pattern) @record.pattern
[(identifier) (type_identifier) (field_access) (scoped_type_identifier)] @reference.value
