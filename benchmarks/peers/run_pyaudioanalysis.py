"""Run by the Python of an environment that has pyAudioAnalysis: `python run_pyaudioanalysis.py FILE.wav`"""

import sys

from pyAudioAnalysis import audioSegmentation

if __name__ == "__main__":
    audioSegmentation.speaker_diarization(sys.argv[1], n_speakers=0)
