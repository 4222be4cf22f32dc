"""The routes for people. Each loads, hands over to `views` for any layout, and renders."""
