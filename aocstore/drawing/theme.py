"""The colours and the font that all pictures share."""

# The page may show through, so all text has a fill behind it, and lines are a middle grey.
LINE = "#7d8794"
FAINT = "#566170"
PLAIN_FILL = "#f1f3f5"
# A viewer may lack the font that sized the boxes, and these two are about equally wide.
FONT = "DejaVu Sans,Verdana,sans-serif"
