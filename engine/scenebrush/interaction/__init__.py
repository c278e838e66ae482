"""How clicks and strokes spread to the regions that the user meant."""
