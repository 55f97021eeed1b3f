(package_header) @package
(import) @import
(file_annotation) @file.annotation
[(line_comment) (block_comment)] @comment
(annotation) @annotation

[(class_declaration) (object_declaration) (companion_object)] @class
(object_literal) @object.literal
(class_parameter) @class.parameter
(enum_entry) @enum.entry
(type_alias) @alias
(function_declaration) @function
(secondary_constructor) @constructor
(property_declaration) @property
[(getter) (setter)] @accessor

[(block) (when_expression)] @scope
[(lambda_literal) (anonymous_function)] @lambda
(for_statement) @loop
(catch_block) @catch
(when_subject (variable_declaration) @subject)
[(is_expression) (as_expression) (type_test)] @type.test

(throw_expression (call_expression . (identifier) @raise))
[(call_expression) (infix_expression) (constructor_invocation) (constructor_delegation_call)] @call
(assignment) @assignment
[(index_expression) (in_expression) (range_expression)] @operator
(binary_expression operator: ["+" "-" "*" "/" "%" "<" ">" "<=" ">="]) @operator
(unary_expression operator: ["+" "-" "++" "--"]) @operator
(callable_reference) @reference.callable
(navigation_expression) @reference.member
(string_literal) @string
(user_type) @reference.type
(return_expression label: (_) @ignored)
[(this_expression (identifier) @ignored) (super_expression (identifier) @ignored)]
[(parameter . (identifier) @ignored) (type_parameter (identifier) @ignored) (type_constraint (identifier) @ignored)]
(identifier) @reference.value
(return_expression) @term
(multiline_string_literal) @text.block
