import pytest

from scenebrush import ScenebrushError
from scenebrush.formats.legend import read_legend


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "# My classes\nblue sky #0080FF\nroad #5a5a5a"),
        (
            "a.txt",
            "# label:color_rgb:parts:actions\nblue sky:0,128,255::\nroad:90,90,90::\nignored:224,224,192::",
        ),
        ("a.txt", "0 128 255\tblue sky\n90 90 90\troad"),
        ("a.txt", "blue sky 0 128 255\nroad, 90, 90, 90"),
        ("a.csv", '\ufeffname,r,g,b\r\n"blue sky", 0, 128, 255\r\n,,,\r\nroad,90,90,90\r\n'),
        ("a.csv", "ID;Blue;Green;Red;Class;Remarks\n0;255;128;0;blue sky;a, b\n1;90;90;90;road"),
    ],
)
def test_every_form_gives_the_same_classes(tmp_path, put, name, text):
    classes = read_legend(put(tmp_path / name, text))
    assert [(each.name, each.colour) for each in classes] == [
        ("blue sky", (0, 128, 255)),
        ("road", (90,) * 3),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "\n", "lists no classes"),
        ("a.txt", "sky:0,0,256::", "line 1: .* unlike 0 0 256"),
        ("a.txt", "a:0,0,1::\nb\nc:0,0,2::", "line 2 is not a name and a colour"),
        ("a.csv", 'name,r,g,b\n"blue\nsky",0,0,1', "line 2 is not one row"),
        ("a.csv", "", "no line that names the columns"),
        ("a.csv", "sky,0,0,1", "no line that names the columns"),
        ("a.csv", "name,r,g,b\nsky,0,0.5,1", r"line 2: .* unlike 0 0\.5 1"),
        ("a.csv", "id,name,r,g,b\n1,sky,0,0,1", "line 2: ids must count from 0"),
    ],
)
def test_a_bad_legend_is_named_with_the_cause(tmp_path, put, name, text, message):
    with pytest.raises(ScenebrushError, match=message):
        read_legend(put(tmp_path / name, text))
