"""The Dash layout, callbacks, action endpoint and views."""
