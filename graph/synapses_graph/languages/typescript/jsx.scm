[(jsx_opening_element) (jsx_self_closing_element)] @element
(jsx_closing_element) @ignored.all
(jsx_namespace_name) @ignored.all
