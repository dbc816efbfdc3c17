"""The pretrained networks: fetching them, exporting them to ONNX without torch, running them."""
