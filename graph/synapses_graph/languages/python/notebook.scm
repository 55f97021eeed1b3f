; This pattern captures the statement that stands for the marker of a cell.

(module (pass_statement) @cell)
