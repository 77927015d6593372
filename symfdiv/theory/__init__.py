"""The maps and questions of Duchi, Khosravi and Ruan (2018) and Nguyen, Wainwright and Jordan (2009)."""
