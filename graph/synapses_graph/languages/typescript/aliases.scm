(variable_declarator name: (identifier) @name value: (_) @defined)
(function_declaration name: (identifier) @name) @defined

(pair key: (_) @key value: (_) @value) @setting
(shorthand_property_identifier) @key @setting
(assignment_expression left: (member_expression property: (_) @key) right: (_) @value) @setting

((assignment_expression left: (_ object: (member_expression property: (_) @_table))) @entry (#eq? @_table "alias"))
((call_expression function: (member_expression) @_method) @entry (#match? @_method "(?s)\\.alias\\s*\\.(set\\(.*\\.)?set$"))
