from lti_app.cli import main

main(prog_name="shortmark")
