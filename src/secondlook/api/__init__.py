"""The functions behind the names that `secondlook` exports. They check what callers give them."""
