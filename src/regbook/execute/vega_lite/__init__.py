"""Static analysis of Vega-Lite specs: which fields each layer reads."""
