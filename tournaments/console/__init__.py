"""What every admin page is built on. The pages themselves are in each app's `admin`."""
