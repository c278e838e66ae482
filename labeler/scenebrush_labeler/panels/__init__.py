"""The widgets round the canvas. One file a panel."""
