"""Why a photo scored as it did, in pictures and in words."""
