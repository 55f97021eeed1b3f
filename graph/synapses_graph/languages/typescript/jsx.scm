[(jsx_opening_element) (jsx_self_closing_element)] @jsx.element
(jsx_closing_element) @ignored.subtree
(jsx_namespace_name) @ignored.subtree
