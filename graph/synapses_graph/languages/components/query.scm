(labeled_statement) @label
