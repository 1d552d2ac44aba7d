"""What ties an explorer to ipywidgets, IPython and each notebook host."""
