"""Le Meur's temporal map (section 3.2), and the motion that memory follows."""
