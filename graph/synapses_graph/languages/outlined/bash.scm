((comment) @comment (#not-match? @comment "^#(!| *shellcheck )"))
(command name: (_) @keyword . argument: (_) @path (#any-of? @keyword "source" "." "load")) @import

(function_definition name: (_) @name) @definition.function
(declaration_command ["local" "declare" "typeset"] [(variable_name) @name (variable_assignment name: (variable_name) @name)]) @local.declaration
(command (variable_assignment name: (_) @ignored))
(variable_assignment name: (variable_name) @name) @assignment
(for_statement variable: (_) @local)

(command name: (command_name (word) @name)) @reference.call
(command name: (_) @keyword . argument: (word) @name (#any-of? @keyword "run" "trap" "time") (#match? @name "^[^-]")) @reference.call
(variable_name) @reference.value
