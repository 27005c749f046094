"""What Potapova, Egorova and Safonov measure of a photo. Section numbers refer to their paper."""
