"""What the mouse does on the photo. One class a tool."""
