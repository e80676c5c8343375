require("obligato.filetype").set_up(4)
