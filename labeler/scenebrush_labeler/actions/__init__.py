"""The one table of actions, from which menus, buttons, keys, tooltips and the cheat sheet are made."""
