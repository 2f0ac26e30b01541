"""Write the trained network as the ONNX file that ships, with its output reduced to what tells people apart."""

import numpy as np
import torch
from torch import Tensor, nn

from organizer.engine.speakers import rows
from training import corpus
from training.voice import network
from training.voice.examples import Examples
from training.voice.fit import CHECKPOINT
from training.voice.speech import Speech

_TEACHER_SHARE = 0.5
_ROW_DEVIATION = 20  # of a stored value, in a byte


class _Shipped(nn.Module):
    def __init__(self, model: network.VoiceNetwork, centre: Tensor, projection: Tensor) -> None:
        super().__init__()
        self.model = model
        self.project = nn.Linear(model.embed.in_features, rows.SIZE)
        self.project.weight.data, self.project.bias.data = projection.T @ model.embed.weight, -centre @ projection

    def forward(self, log_mel: Tensor) -> tuple[Tensor, Tensor]:
        features, weights, speech = self.model.steps(log_mel)
        return (self.project(features) * weights[..., None])[0], speech[0]


def trained() -> network.VoiceNetwork:
    model = network.VoiceNetwork()
    model.load_state_dict(torch.load(CHECKPOINT, weights_only=True)["model"])
    return model.eval()


@torch.no_grad()
def export(speech: Speech) -> None:
    model = trained()
    examples = Examples(speech, np.random.default_rng(1))
    batches = [examples.batch(100, 0) for _ in range(10)]
    vectors = torch.cat([model(torch.from_numpy(batch.log_mel))[0] for batch in batches])
    centre = vectors.mean(0)
    scale = 1 / vectors.std(0)
    scale[network.SIZE :] *= _TEACHER_SHARE
    projection = scale[:, None] * torch.linalg.svd((vectors - centre) * scale, full_matrices=False)[2][: rows.SIZE].T
    example = torch.from_numpy(np.concatenate(batches[0].log_mel))[None]
    projection *= _ROW_DEVIATION / _Shipped(model, centre, projection)(example)[0].unflatten(0, (-1, 5)).mean(1).std()
    torch.onnx.export(
        _Shipped(model, centre, projection).eval(),
        (example[:, :300],),
        corpus.MODELS / f"{rows.NETWORK}.onnx",
        input_names=["log_mel"],
        output_names=["vectors", "speech"],
        dynamic_axes={"log_mel": {1: "frames"}, "vectors": {0: "steps"}, "speech": {0: "steps"}},
        dynamo=False,
    )
