"""What only several jobs together can show. Pure: no clock, no database."""
