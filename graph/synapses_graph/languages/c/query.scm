(comment) @comment
(preproc_include path: (_) @include)
[(preproc_def) (preproc_function_def)] @macro

(function_definition) @function
[(declaration) (field_declaration) (type_definition)] @declaration
[(struct_specifier body: (_)) (union_specifier body: (_)) (enum_specifier body: (_))] @class
(enumerator) @enumerator
(ERROR) @syntax_error

[(compound_statement) (for_statement)] @scope

(parameter_declaration) @parameter
(call_expression
  function: (call_expression arguments: (argument_list . (pointer_expression "*" argument: (identifier) @name) .))
) @function_pointer

(call_expression) @call
[(identifier) (type_identifier) (field_expression)] @reference.value
(field_designator) @designator
(offsetof_expression) @offsetof
