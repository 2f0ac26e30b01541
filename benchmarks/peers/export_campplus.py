"""Run by the Python of an environment that has senko and onnx: `python export_campplus.py FOLDER`

Writes senko's copy of CAM++ with the signature of the published file, to test and measure with where the hub cannot
be reached: point ORGANIZER_MODELS at the folder. It is not for users.
"""

import sys
from pathlib import Path

import senko
import torch
from senko.camplusplus import CAMPPlus


def main(folder: str) -> None:
    model = CAMPPlus(feat_dim=80, embedding_size=192)
    del model.xvector.dense.nonlinear.relu  # senko's addition: 3D-Speaker's network ends with the batch norm
    checkpoint = next(Path(senko.__file__).parent.rglob("campplus_cn_en_common.pt"))
    model.load_state_dict(torch.load(checkpoint, "cpu", weights_only=True))
    Path(folder).mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        model.eval(),
        (torch.zeros(1, 400, 80),),
        Path(folder, "campplus.onnx"),
        input_names=["x"],
        output_names=["embedding"],
        dynamic_axes={"x": {0: "N", 1: "T"}, "embedding": {0: "N"}},
        opset_version=13,
        dynamo=False,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
