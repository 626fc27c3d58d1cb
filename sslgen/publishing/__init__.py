"""Execute the chapters, collect their claims, and build the site, the PDF and the course pack."""
