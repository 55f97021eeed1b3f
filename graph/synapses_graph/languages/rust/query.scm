[(line_comment) (block_comment)] @comment
(attribute_item) @attribute
(inner_attribute_item) @ignored.subtree

(use_declaration) @use.declaration
(extern_crate_declaration) @extern_crate
(mod_item) @module
[(struct_item) (union_item) (enum_item) (trait_item)] @type
(enum_variant) @variant
[(struct_item body: (_ (field_declaration) @field)) (union_item body: (_ (field_declaration) @field))]
(enum_variant name: (_) @variant_name body: (_ (field_declaration) @field))
(impl_item) @impl
[(type_item) (associated_type)] @alias
[(function_item) (function_signature_item)] @function
[(const_item) (static_item)] @constant
(macro_definition) @macro

[(block) (if_expression) (while_expression)] @scope
(closure_expression) @lambda
[(let_declaration) (let_condition)] @let
(else_clause) @else
(match_arm) @match.arm
(macro_invocation macro: (_) @name (token_tree) @macro_arms (#match? @name "(matches|select|select_biased)$"))
(for_expression) @loop

(struct_expression name: (_) @path body: (_ [
  (field_initializer field: (field_identifier) @field_name) (shorthand_field_initializer (identifier) @field_name)
]))
(struct_pattern type: (_) @path (field_pattern name: (_) @field_name))
(binary_expression left: (_) @left operator: _ @operator right: (_) @right)
(compound_assignment_expr left: (_) @left operator: _ @operator right: (_) @right)
(unary_expression) @prefix_operator
(index_expression) @index
(try_expression) @try
((arguments . (scoped_identifier) @passed_conversion .)
  (#any-of? @passed_conversion "Into::into" "TryInto::try_into" "String::from"))

((call_expression
  function: (generic_function function: (_) @name) arguments: (_ . [(string_literal) (raw_string_literal)] @statement)
) @query (#match? @name "query_as$"))
(call_expression) @call
(macro_invocation) @macro.invocation
(macro_invocation (token_tree) @embedded)
(macro_rule right: (token_tree) @embedded)
[(lifetime (identifier) @ignored) (label (identifier) @ignored) (type_binding name: (_) @ignored)]
[(identifier) (type_identifier) (field_expression) (scoped_identifier) (scoped_type_identifier)] @reference.value
[(return_expression) (assignment_expression) (compound_assignment_expr)] @term
