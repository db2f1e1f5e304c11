envgen: 2
contract: demo
version: 1.0.0
something_new: true
