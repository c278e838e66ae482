"""What sort of thing a class's name stands for."""

import re

from scenebrush.datasets.text import folded

_WORDS = {
    "sky": "sky skies cloud himmel ciel cielo céu 天空 空 небо",
    "vegetation": "vegetation tree grass bush shrub hedge plant leaf leaves foliage forest wood woodland "
    "lawn meadow crop weed flower moss palm canopy branch baum gras arbre herbe árbol 树 草 植物",
    "water": "water sea ocean lake river pond pool stream wave waterfall canal wasser eau agua 水",
    "ground": "ground road street pavement sidewalk path sand soil earth dirt gravel beach snow floor "
    "terrain land field rock cliff mountain hill boden sol suelo 地面",
    "person": "person people human man men woman women child children boy girl baby body pedestrian "
    "rider cyclist bicyclist tourist crowd mensch personne persona 人",
    "face": "face head eye portrait gesicht visage cara 脸",
    "animal": "animal pet dog puppy cat kitten bird cow cattle sheep goat horse pig deer bear fox fish "
    "duck insect elephant zebra giraffe tier hund katze chien chat perro gato 动物",
    "object": "object thing subject foreground car truck bus train vehicle bicycle bike motorbike "
    "motorcycle boat ship aeroplane airplane plane sign pole fence wire chair table bench book bottle bin "
    "building house tower",
}
_KIND_OF_WORD = {word: kind for kind, words in _WORDS.items() for word in words.split()}


def kind_named(name: str) -> str | None:
    """That of the last known word in the name: "sea bird" is an animal."""
    words = re.findall(r"[^\W\d_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    if {"not", "non", "no"} & set(words):
        return None
    forms = (form for word in words[::-1] for form in (word, word.removesuffix("s"), word.removesuffix("es")))
    return next((_KIND_OF_WORD[form] for form in forms if form in _KIND_OF_WORD), None)
