"""The conditional random field: its potentials, their minimisation, and borders at full size."""
