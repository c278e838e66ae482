"""`python -m scenebrush_labeler` is the `scenebrush` command."""

from scenebrush_labeler.cli import main

if __name__ == "__main__":
    main()
