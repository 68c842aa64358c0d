"""Drives the example services with zeep. Arguments: the host's address, and a binding's name."""
import sys
import zeep

url, binding = sys.argv[1:]


def connect(path):
    name = path.split("/")[-1]
    return zeep.Client(f"{url}/{path}?wsdl").bind(name, f"{binding}_I{name}")


def fault_of(operation, **request):
    try:
        operation(**request)
    except zeep.exceptions.Fault as fault:
        code = fault.subcodes[0].localname if fault.subcodes else fault.code.split(":")[1]
        return " ".join([code, *([] if fault.detail is None else fault.detail.itertext())])


expenses = connect("acme/finance/ExpenseReport")
report = expenses.Submit(amount=40.5, description="Taxi & <tip>")
print(expenses.Decide(id=report, approved=True))
print(fault_of(expenses.Decide, id="R-0", approved=True))

leave = connect("acme/hr/LeaveRequest")
request = leave.Request(employee="e", days=2, approvers={"string": ["a", "b"]})
print(fault_of(leave.Answer, id=request, approver="x", approved=True))
print(leave.Answer(id=request, approver="a", approved=True))
print(leave.Answer(id=request, approver="b", approved=True))
