// Drives the example services through the proxies that svcutil makes. Argument: the host's address.
using System;
using System.ServiceModel;

class Client
{
    static void Main(string[] args)
    {
        var expenses = new ExpenseReportClient(new BasicHttpBinding(), new EndpointAddress(args[0] + "/acme/finance/ExpenseReport"));
        var report = expenses.Submit(40.5, "Taxi & <tip>");
        Console.WriteLine(expenses.Decide(report, true));
        try { expenses.Decide("R-0", true); }
        catch (FaultException fault) { Console.WriteLine(fault.Code.Name); }
    }
}
