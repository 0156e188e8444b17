"""Minimum and maximum filters, and the grey and binary morphology that is made of them."""
