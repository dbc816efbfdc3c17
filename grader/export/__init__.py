"""Turns pretrained weights into ONNX graphs. It runs once, and needs no torch."""
