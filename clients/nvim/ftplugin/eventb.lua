require("obligato.filetype").set_up(2)
