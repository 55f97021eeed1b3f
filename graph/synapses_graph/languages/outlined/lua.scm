(comment) @comment
(function_call name: (identifier) @keyword arguments: (arguments . (string content: (_) @path) .) (#eq? @keyword "require")) @import
(function_call name: (identifier) @keyword (#eq? @keyword "setmetatable")) @setmetatable
(chunk (return_statement (expression_list . (_) @module.return)))

(variable_declaration (assignment_statement) @extended) @extent
(function_declaration name: (_) @name) @function.declaration
(assignment_statement) @assignment_statement
(table_constructor) @table.constructor
(field name: (identifier) @name value: (_) @value) @table.field

(function_definition) @anonymous.function
[(block) (for_statement)] @scope
(parameters (identifier) @local)
[(variable_declaration (variable_list (identifier) @local)) (for_generic_clause (variable_list (identifier) @local)) (for_numeric_clause name: (_) @local)]

(function_call name: (_) @callee) @reference.call
[(goto_statement (_) @ignored) (label_statement (_) @ignored) (attribute (_) @ignored)]
(parenthesized_expression (_) @value) @wrapper
[(dot_index_expression) (identifier)] @reference.value
